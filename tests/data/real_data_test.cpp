// The shipped sample, and published data sets as they are distributed.
#include <numeric>

#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

using RealData = DataTest;

double total(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

TEST_F(RealData, TheSampleHasTestAndCalibrationImages) {
  const auto sample = test::source_folder() / "configs/sample";
  request.shape = {28, 28, 1};
  const auto set = open_test_split(sample, request);
  EXPECT_EQ(set->size(), 1000);
  const Batch batch = set->read(5);
  EXPECT_THAT(batch.labels, ElementsAre(9, 2, 1, 1, 6));
  EXPECT_EQ(total(batch.pixels), 284002);
  request.classes = 0;
  EXPECT_EQ(open_training_split(sample, request)->read(1000).images, 256);
}

TEST_F(RealData, Mnist) {
  SKIP_WITHOUT_SHARED_FOLDER();
  request.shape = {28, 28, 1};
  const Batch batch = open_test_split(test::shared_folder() / "data/mnist", request)->read(20'000);
  ASSERT_EQ(batch.images, 10'000);
  EXPECT_EQ(batch.labels.back(), 6);
  EXPECT_EQ(total(batch.pixels), 264923200);
}

TEST_F(RealData, ImageNetCropsEqualThoseOfPil) {
  SKIP_WITHOUT_SHARED_FOLDER();
  request.shape = {224, 224, 3};
  request.classes = 1000;
  const auto set = open_test_split(test::shared_folder() / "data/imagenet-250", request);
  EXPECT_EQ(set->size(), 250);
  const Batch batch = set->read(4);
  EXPECT_THAT(batch.labels, ElementsAre(0, 4, 8, 12));
  EXPECT_EQ(total(batch.pixels), 67228490);
}

}  // namespace
}  // namespace scdcnn::data
