/* A name that programs include. What it stands for comes with cufftXt.h. */
#include "cufftXt.h"
