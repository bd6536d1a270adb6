// The real hiprtc, except that a code object leaves with a host build of the same text behind it.
// It is C, since the system's C++ library can be too old for ROCm's.
#define _GNU_SOURCE
#include <dlfcn.h>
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

// twin.py is sent the text, the entries' symbols and the options, and appends to the code object's file.
static int append_twin(void* program, int file, int count, const char** options) {
    char* command;
    if (asprintf(&command, "%s /dev/fd/%d", TWIN_COMMAND, file) < 0) return -1;
    FILE* twin = popen(command, "w");
    free(command);
    fprintf(twin, "%s%c", text, 0);
    const char* symbol;
    for (size_t index = 0; index < entry_count; ++index)
        if (!hiprtcGetLoweredName(program, entries[index], &symbol)) fprintf(twin, "%s ", symbol);
    for (int index = 0; index < count; ++index)
        if (!strcmp(options[index], "-include-pch") || !strcmp(options[index], "-Xclang")) ++index;  // Not for g++.
        else fprintf(twin, "%c%s", 0, options[index]);
    return pclose(twin);
}

int hiprtcCompileProgram(void* program, int count, const char** options) {
    int error = REAL(hiprtcCompileProgram)(program, count, options);
    if (!entry_count) return error;  // A precompiled header.
    if (error || (error = REAL(hiprtcGetCodeSize)(program, &code_size))) return error;
    if ((error = REAL(hiprtcGetCode)(program, code = realloc(code, code_size)))) return error;

    const int file = memfd_create("code", 0);
    int failed = write(file, code, code_size) != (ssize_t)code_size || append_twin(program, file, count, options);
    code_size = lseek(file, 0, SEEK_END);
    failed |= pread(file, code = realloc(code, code_size), code_size, 0) != (ssize_t)code_size;
    close(file);
    return failed ? internal_error : 0;
}
