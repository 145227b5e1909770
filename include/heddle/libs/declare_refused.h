/* Declares functions of the library whose table HEDDLE_TABLE names. They return a HEDDLE_TABLE_STATUS.
 *
 * A table has a row for each entry point:
 *
 *   HEDDLE_SERVE(name, code)                       `code`, in src/api/libs, takes the arguments and gives a Status
 *   HEDDLE_DECLARE_SERVED(name, code, parameters)  the same, and this file declares it
 *   HEDDLE_DECLARE_REFUSED(name, parameters)       programs compile and link, and the CPU device refuses the call
 *   HEDDLE_REFUSE(name)                            the same, for a symbol that no header of CUDA declares
 */
#pragma push_macro("HEDDLE_SERVE")
#pragma push_macro("HEDDLE_REFUSE")
#pragma push_macro("HEDDLE_DECLARE_SERVED")
#pragma push_macro("HEDDLE_DECLARE_REFUSED")
#undef HEDDLE_SERVE
#undef HEDDLE_REFUSE
#undef HEDDLE_DECLARE_SERVED
#undef HEDDLE_DECLARE_REFUSED
#define HEDDLE_SERVE(...)
#define HEDDLE_REFUSE(name)
#define HEDDLE_DECLARE_SERVED(name, code, parameters) HEDDLE_TABLE_STATUS name parameters;
#define HEDDLE_DECLARE_REFUSED(name, parameters) HEDDLE_TABLE_STATUS name parameters;
#include HEDDLE_TABLE
#pragma pop_macro("HEDDLE_DECLARE_SERVED")
#pragma pop_macro("HEDDLE_SERVE")
#pragma pop_macro("HEDDLE_REFUSE")
#pragma pop_macro("HEDDLE_DECLARE_REFUSED")
#undef HEDDLE_TABLE
#undef HEDDLE_TABLE_STATUS
