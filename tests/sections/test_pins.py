"""What a study's header tells an export about the source and its flags."""

from pathlib import Path

import pytest
from support import problem

from tuner.workloads.kernel.cpp.source import read_source


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("// A tile.\n#define TILE 16", 2),
        ("#ifndef K_H\n#define K_H\n  #  define TILE 16\n#endif", 3),
        ("#ifndef TILE\n#endif\n#define TILE 16", 3),
        ("#ifndef TILE\n#else\n#define TILE 16\n#endif", 3),
        ("#if !defined(TILE) || FIXED\n#define TILE 16\n#endif", 2),
        ("#undef TILE\n#ifndef TILE\n#define TILE 16\n#endif", 1),
        ("#ifdef TILE\n#undef TILE\n#endif\n#define TILE 16", 2),
        ("#ifndef TILE\n#define TILE 16\n#endif\nint a[TILE];\n#undef TILE", None),
        ("#if !defined TILE && (A || B)\n#if C\n#define TILE 16\n#endif\n#endif", None),
        ("#if defined(TILE)\n#elif A\n#define TILE 8\n#else\n#define TILE 16\n#endif", None),
        ("#if !(defined(TILE) && defined(BLOCK))\n#define TILE 16\n#endif", None),
        ("#if 0\n#define TILE 16\n#endif\n/*\n#define TILE 8\n*/\n#define TILES 2", None),
        ("#ifndef kernel_tuner\n#define TILE 16\n#endif", None),
    ],
)
def test_a_macro_is_pinned_unless_it_is_a_default(text, line):
    found = read_source(Path("k.hip"), text=text).pinned(["TILE", "BLOCK"], defined=["kernel_tuner"])
    assert found == ({"TILE": f"k.hip:{line}"} if line else {})


def test_the_header_has_flags_that_work_from_elsewhere_and_the_pins_of_every_header():
    home = Path("project").absolute()
    for name, text in {"a/a.h": "#define A 1", "b/b.h": "#define B 1", "c/c.h": "\n#define C 1", "d.h": ""}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    code = "#include <a.h>\n#ifndef B\n#include <b.h>\n#endif\n#include <c.h>\n__global__ void k(int* y) { A; B; C; }"
    (home / "k.hip").write_text(code)
    (home / "k.toml").write_text("""
        parameters = { A = [1, 2], B = [3], C = [4] }
        check.baseline = { A = 2, B = 3, C = 4 }
        [kernel]
        source = "k.hip"
        entry = "k"
        grid = 1
        block = 1
        arguments = [{ name = "y", type = "int", length = 1, role = "out" }]
        include = "a"
        flags = ["-DX=1 -I b", "-isystemc", "--pre-include=d.h"]
    """)
    header = problem("project/k.toml").header("")
    assert header.flags == ("-DX=1", "-isystem", f"{home}/c", "-include", f"{home}/d.h", f"-I{home}/a", f"-I{home}/b")
    assert {name: pin.partition(" as ")[0] for name, pin in header.pinned.items()} == {
        "A": "a/a.h:1",
        "C": f"{home}/c/c.h:2",
    }
    assert header.baseline == (2, 3, 4)
    assert problem("memcpy_stream").header("").baseline is None
