#include "device/model/model.h"

#include <gtest/gtest.h>

#include "abi/result.h"

namespace heddle::device {
namespace {

TEST(Occupancy, NamesWhatLimitsIt) {
  const Model& h100 = *findModel("h100");
  const auto is = [&](BlockNeeds needs, uint32_t blocks, Occupancy::Limiter limiter) {
    const Occupancy found = occupancy(h100, needs);
    return found.blocksPerMultiprocessor == blocks && found.limiter == limiter;
  };
  EXPECT_TRUE(is({32, 16, 0}, 32, Occupancy::Limiter::Blocks));
  EXPECT_TRUE(is({65, 16, 0}, 21, Occupancy::Limiter::Warps));
  EXPECT_TRUE(is({256, 40, 0}, 6, Occupancy::Limiter::Registers));
  EXPECT_TRUE(is({32, 16, 6273}, 31, Occupancy::Limiter::SharedMemory));
  EXPECT_TRUE(is({1025, 16, 0}, 0, Occupancy::Limiter::Warps));
}

TEST(Model, AnswersAttributesForItself) {
  constexpr int kMultiprocessors = 16, kCooperativeLaunch = 95, kPciBus = 33;
  EXPECT_EQ(findModel("k40")->attribute(kMultiprocessors), 15);
  EXPECT_EQ(findModel("k40")->attribute(kCooperativeLaunch), 0);
  EXPECT_EQ(findModel("a100")->attribute(kCooperativeLaunch), 1);
  EXPECT_EQ(findModel("h100")->attribute(kPciBus), std::nullopt);
  EXPECT_EQ(findModel("h1000"), nullptr);
}

TEST(Model, OffersNoFeatureThatIsRefused) {
  for (const Model& model : models()) {
    for (const int feature :
         {CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED, CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED,
          CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED, CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED})
      EXPECT_EQ(model.attribute(feature), 0) << model.key << " " << feature;
    EXPECT_EQ(model.timing.isCalibrated, model.key == "h100");
  }
}

}  // namespace
}  // namespace heddle::device
