/* A name that programs include. What it stands for comes with the runtime. */
#include "cuda_runtime.h"
