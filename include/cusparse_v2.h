/* A name that programs include. What it stands for comes with cusparse.h. */
#include "cusparse.h"
