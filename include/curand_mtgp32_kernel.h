/* A name that programs include. What it stands for comes with curand_mtgp32.h. */
#include "curand_mtgp32.h"
