/* A name that programs include, from the days when not every compiler had the standard one. */
#include <stdint.h>
