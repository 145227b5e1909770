/* A name that programs include. What it stands for comes with cuda_pipeline_primitives.h. */
#include "cuda_pipeline_primitives.h"
