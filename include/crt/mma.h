/* Another name for mma.h. */
#include "../mma.h"
