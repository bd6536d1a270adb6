// The real hiprtc, except that a code object leaves with a host build of the same text behind it.
// It is C, since the system's C++ library can be too old for ROCm's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { internal_error = 11 };

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

// tune has one program at a time in a process.
static char *text, *code, *entries[64];
static size_t code_size, entry_count;

int hiprtcGetLoweredName(void* program, const char* entry, const char** symbol);

int hiprtcCreateProgram(void** program, const char* source, const char* name, int count, const char** headers,
                        const char** names) {
    free(text);
    text = strdup(source);
    while (entry_count) free(entries[--entry_count]);
    return REAL(hiprtcCreateProgram)(program, source, name, count, headers, names);
}

int hiprtcAddNameExpression(void* program, const char* entry) {
    entries[entry_count++] = strdup(entry);
    return REAL(hiprtcAddNameExpression)(program, entry);
}

int hiprtcGetCodeSize(void* program, size_t* size) { return *size = code_size, 0; }
int hiprtcGetCode(void* program, char* target) { return memcpy(target, code, code_size), 0; }

// twin.py is sent where to keep a copy, the text, the symbols and the options. It overwrites the code object.
static int make_twin(void* program, int file, const char* kept, int count, const char** options) {
    char* command;
    if (asprintf(&command, "%s /dev/fd/%d", TWIN_COMMAND, file) < 0) return -1;
    FILE* twin = popen(command, "w");
    free(command);
    fprintf(twin, "%s%c%s%c", kept, 0, text, 0);
    const char* symbol;
    for (size_t index = 0; index < entry_count; ++index)
        if (!hiprtcGetLoweredName(program, entries[index], &symbol)) fprintf(twin, "%s ", symbol);
    for (int index = 0; index < count; ++index)
        if (!strcmp(options[index], "-include-pch") || !strcmp(options[index], "-Xclang")) ++index;  // Not for g++.
        else fprintf(twin, "%c%s", 0, options[index]);
    return pclose(twin);
}

// With STANDIN_TWINS, a benchmark keeps twins in that folder, by the instructions, constants and notes they stand for.
static void name_kept_twin(char path[PATH_MAX]) {
    const Elf64_Ehdr* elf = (const Elf64_Ehdr*)code;
    const Elf64_Shdr* sections = (const Elf64_Shdr*)(code + elf->e_shoff);
    uint64_t hash = 0xcbf29ce484222325;
    for (const Elf64_Shdr* section = sections; section < sections + elf->e_shnum; ++section) {
        const char* name = code + sections[elf->e_shstrndx].sh_offset + section->sh_name;
        if (strcmp(name, ".text") && strcmp(name, ".rodata") && strcmp(name, ".note")) continue;
        for (size_t at = 0; at < section->sh_size; ++at) hash = (hash ^ code[section->sh_offset + at]) * 0x100000001b3;
    }
    snprintf(path, PATH_MAX, "%s/%016lx", getenv("STANDIN_TWINS"), hash);
}

static int append_file(int file) {
    const off_t size = lseek(file, 0, SEEK_END);
    code = realloc(code, code_size + size);
    const int failed = pread(file, code + code_size, size, 0) != size;
    code_size += size;
    return close(file) || failed;
}

int hiprtcCompileProgram(void* program, int count, const char** options) {
    int error = REAL(hiprtcCompileProgram)(program, count, options);
    if (!entry_count) return error;  // A precompiled header.
    if (error || (error = REAL(hiprtcGetCodeSize)(program, &code_size))) return error;
    if ((error = REAL(hiprtcGetCode)(program, code = realloc(code, code_size)))) return error;

    char kept[PATH_MAX] = "";
    if (getenv("STANDIN_TWINS")) name_kept_twin(kept);
    int file = open(kept, O_RDONLY);
    if (file >= 0) return append_file(file) ? internal_error : 0;

    file = memfd_create("code", 0);
    int failed = write(file, code, code_size) != (ssize_t)code_size || make_twin(program, file, kept, count, options);
    return append_file(file) || failed ? internal_error : 0;
}
