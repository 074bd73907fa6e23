/* A function of Windows 10 that pydantic calls and Wine 8 lacks. */
#ifdef _WIN32
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count)
{
    return RtlGenRandom(bytes, (ULONG)count);
}
#else
typedef int only_for_windows;
#endif
