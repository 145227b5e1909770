/* A name that programs include. What it stands for comes with cuda_bf16.h. */
#include "cuda_bf16.h"
