#include "support/error.h"

#include <gtest/gtest.h>

namespace heddle {
namespace {

enum class First : uint8_t { Fine, Bad, Unknown };
enum class Second : uint8_t { Fine, Bad, Unknown };

TEST(ErrorCode, IsNeverTakenForOneOfAnotherEnumeration) {
  const ErrorCode code = First::Bad;
  EXPECT_TRUE(code == First::Bad && code != Second::Bad);
  EXPECT_EQ(code.valueOr(First::Unknown), First::Bad);
  EXPECT_EQ(code.valueOr(Second::Unknown), Second::Unknown);
  EXPECT_EQ(Error().code.valueOr(First::Unknown), First::Unknown);
  static_assert(!std::is_constructible_v<ErrorCode, int>);
}

}  // namespace
}  // namespace heddle
