#include "os/cpu.h"

#include <cfenv>

namespace heddle::os {

static_assert(sizeof(femode_t) <= sizeof(uint64_t));

DefaultFloatMode::DefaultFloatMode() : saved_(0) {
  fegetmode(reinterpret_cast<femode_t*>(&saved_));
  fesetmode(FE_DFL_MODE);
}

DefaultFloatMode::~DefaultFloatMode() { fesetmode(reinterpret_cast<femode_t*>(&saved_)); }

}  // namespace heddle::os
