/* A name that programs include. What it stands for comes with nvtx3/nvToolsExtCuda.h. */
#include "nvtx3/nvToolsExtCuda.h"
