// What the NanoVDB baseline uses of this header, and of the mathematics that comes with it, for clang-tidy alone.
struct curandStatePhilox4_32_10_t {};
__device__ void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                            curandStatePhilox4_32_10_t* state);
__device__ float curand_uniform(curandStatePhilox4_32_10_t* state);
extern const __device__ dim3 blockDim;
__device__ float ceilf(float), floorf(float), fabsf(float), sqrtf(float), expf(float), logf(float), sinf(float),
    cosf(float), tanf(float), fminf(float, float), fmaxf(float, float), copysignf(float, float);
__device__ int min(int, int), max(int, int);
