/* A name that programs include. What it stands for comes with cuda_fp16.h. */
#include "cuda_fp16.h"
