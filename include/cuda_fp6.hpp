/* A name that programs include. What it stands for comes with cuda_fp6.h. */
#include "cuda_fp6.h"
