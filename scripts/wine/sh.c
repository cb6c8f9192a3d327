// Git reaches a repository on the same machine through `sh -c "PROGRAM 'PATH'"`, and no POSIX shell runs under wine.
// This one runs that form, and nothing else.
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int count, char **words) {
    char line[8192];
    if (count < 3 || strcmp(words[1], "-c") || strncmp(words[2], "git-", 4) || strlen(words[2]) >= sizeof line) {
        fputs("sh: only git's own transports can be run under wine\n", stderr);
        return 127;
    }
    strcpy(line, words[2])[3] = ' ';
    for (char *quote; (quote = strchr(line, '\''));) *quote = '"';

    STARTUPINFOA start = {sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    start.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    start.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION child;
    DWORD code = 127;
    if (CreateProcessA(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        WaitForSingleObject(child.hProcess, INFINITE);
        GetExitCodeProcess(child.hProcess, &code);
    }
    return code;
}
