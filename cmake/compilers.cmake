# Languages and flags. Every target gets them through sundog_options.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "GCC ${CMAKE_CXX_COMPILER_VERSION} is too old; sundog needs GCC 12 or later.")
endif()

# A toolkit that ./run has taken from conda-forge, or NVIDIA's own when it is not on the PATH.
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  file(GLOB fetched ${PROJECT_SOURCE_DIR}/.cuda*/bin)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${fetched} PATHS /usr/local/cuda/bin)
  if(NOT CMAKE_CUDA_COMPILER)
    message(FATAL_ERROR "nvcc was not found. Install the CUDA Toolkit, 12.8 or later, or use ./run.")
  endif()
endif()

if(SUNDOG_CUDA)
  # Only a GPU that was found, and that the compiler knows, is remembered. Version 0.1.0 remembered anything, under
  # this description.
  get_property(description CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(description STREQUAL "GPU architectures to compile for")
    unset(CMAKE_CUDA_ARCHITECTURES CACHE)
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    include(${CMAKE_CURRENT_LIST_DIR}/gpu_architectures.cmake)
    separate_arguments(nvcc UNIX_COMMAND "$ENV{CUDACXX}")
    if(CMAKE_CUDA_COMPILER)
      set(nvcc ${CMAKE_CUDA_COMPILER})
    endif()
    sundog_gpu_architectures(CMAKE_CUDA_ARCHITECTURES "${nvcc}")
    if(NOT CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES OFF)
    elseif(NOT CMAKE_CUDA_ARCHITECTURES MATCHES virtual)
      set(CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "The GPUs to compile for")
    endif()
  endif()

  # Through the environment, it reaches CMake's own trials of the compiler too.
  set(glibc_shim ${CMAKE_CURRENT_LIST_DIR}/nvcc_glibc)
  string(JOIN : include_path ${glibc_shim} $ENV{CPLUS_INCLUDE_PATH})
  set(ENV{CPLUS_INCLUDE_PATH} ${include_path})
  enable_language(CUDA)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-isystem=${glibc_shim}>)
  # No GPU to ask: PTX that the driver can compile for any, and the H100's native code. Making that from the same PTX
  # spares a second pass of the compiler, which CMake's list cannot express.
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL OFF)
    string(APPEND CMAKE_CUDA_FLAGS " --gpu-architecture=compute_75 --gpu-code=compute_75,sm_90")
    # Most drivers for CUDA 12 are too old for its PTX. This code runs on compute capabilities 8.0 to 8.9.
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
      string(APPEND CMAKE_CUDA_FLAGS ,sm_80)
    endif()
  endif()
  # Debian 12's CMake 3.25.1 does not know nvcc's flag for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
elseif(CMAKE_CUDA_COMPILER AND NOT CUDAToolkit_ROOT)
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH toolkit_programs)
  cmake_path(GET toolkit_programs PARENT_PATH CUDAToolkit_ROOT)
endif()

if(DEFINED ENV{SUNDOG_WARNINGS_AS_ERRORS})
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

add_library(sundog_options INTERFACE)
target_include_directories(sundog_options INTERFACE ${PROJECT_SOURCE_DIR})

# Contraction is off on both processors: the triangle test needs unfused products, and an image must not depend on
# which kernel a function was inlined into. Designated initialisers leave fields to their defaults on purpose.
target_compile_options(sundog_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;--fmad=false>")
if(SUNDOG_LINE_INFO)
  target_compile_options(sundog_options INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>")
endif()

# The programs and the shared library are linked from the same objects, whose calls must still be inlined. The
# programs' own files get -fPIC too, as the precompiled header did.
if(SUNDOG_LIBRARY)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  target_compile_options(sundog_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-fno-semantic-interposition>")
endif()

# When GCC 12 pairs two conversions from double to float and back, it drops their rounding.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(sundog_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-tree-slp-vectorize>")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)  # Boost, under OpenVDB, has such conversions
  target_compile_options(sundog_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-enum-constexpr-conversion>")
endif()

# Without hardware FMA, every madd() would be a library call.
if(NOT SUNDOG_PORTABLE AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  include(CheckCXXSourceRuns)
  check_cxx_source_runs(
    "int main() { return !(__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")); }" SUNDOG_HAS_AVX2)
  if(SUNDOG_HAS_AVX2)
    target_compile_options(sundog_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-march=x86-64-v3>")
  endif()
endif()

if(SUNDOG_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(sundog_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-g1;-UNDEBUG;-D_GLIBCXX_ASSERTIONS>")
  target_link_options(sundog_options INTERFACE ${sanitizers})
endif()

# Optimising takes three times as long, which in these builds only the loops over rays and voxels repay.
if(SUNDOG_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  target_compile_options(sundog_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:$<TARGET_PROPERTY:SUNDOG_IS_HOT>>,-O1,-O0>>")
endif()
