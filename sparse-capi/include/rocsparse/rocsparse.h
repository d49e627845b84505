/* Lets a program written for rocSPARSE compile where ROCm's headers are not installed. */
#include "../sparse_capi.h"
