/* A name that programs include. What it stands for comes with curand_kernel.h. */
#include "curand_kernel.h"
