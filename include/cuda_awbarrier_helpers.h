/* A name that programs include. What it stands for comes with cuda_awbarrier_primitives.h. */
#include "cuda_awbarrier_primitives.h"
