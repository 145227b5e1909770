/* A name that programs include. What it stands for comes with cuda_fp8.h. */
#include "cuda_fp8.h"
