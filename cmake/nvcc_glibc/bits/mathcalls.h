// From version 2.41, glibc declares C23's sinpi(), cospi() and later rsqrt(), in ways that clash with CUDA's own.
// nvcc finds this file in place of glibc's, and so sees none of them. It is included once for each type.
#if __GLIBC_PREREQ(2, 41)
#pragma push_macro("__GLIBC_USE_IEC_60559_FUNCS_EXT_C23")
#undef __GLIBC_USE_IEC_60559_FUNCS_EXT_C23
#define __GLIBC_USE_IEC_60559_FUNCS_EXT_C23 0
#include_next <bits/mathcalls.h>
#pragma pop_macro("__GLIBC_USE_IEC_60559_FUNCS_EXT_C23")
#else
#include_next <bits/mathcalls.h>
#endif
