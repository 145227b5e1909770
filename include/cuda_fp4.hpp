/* A name that programs include. What it stands for comes with cuda_fp4.h. */
#include "cuda_fp4.h"
