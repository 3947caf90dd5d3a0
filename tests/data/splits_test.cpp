// How a folder's splits and labels files are found.
#include <set>
#include <utility>

#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

class Splits : public DataTest {
 protected:
  /// The readers go by content, so IDX serves under every name.
  void write_pair(const std::string& images, const std::string& labels, int label) const {
    folder.write(images, idx({1, 2, 2}, noise(4)));
    folder.write(labels, idx({1}, bytes({label})));
  }
};

TEST_F(Splits, PairsImagesWithTheirLabels) {
  int label = 0;
  for (const auto& [images, labels] : std::vector<std::pair<std::string, std::string>>{
           {"t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte"},
           {"t10k-images.idx3-ubyte", "t10k-labels.idx1-ubyte"},
           {"emnist-digits-test-images-idx3-ubyte", "emnist-digits-test-labels-idx1-ubyte.gz"},
           {"MNIST/raw/t10k-images-idx3-ubyte", "MNIST/raw/t10k-labels-idx1-ubyte"},
           {"X_test.npy", "y_test.npy"},
           {"testX.npy", "testY.npy"},
           {"val_images.npy", "val_labels.npy"},
           {"images.npy", "labels.npy"},
           {"test/data.npy", "test/targets.npy"},
           {"digits.npy", "digits_labels.npy"}}) {
    const std::string inner = std::to_string(label) + "/";
    write_pair(inner + images, inner + labels, label);
    folder.write(inner + "other-train-labels-idx1-ubyte", "not read");
    EXPECT_THAT(read(inner).labels, ElementsAre(label)) << images;
    EXPECT_THAT(read(inner + images).labels, ElementsAre(label)) << images;
    ++label;
  }
}

TEST_F(Splits, PrefersTestToValidationAndNeverTakesTrainingUnasked) {
  write_pair("x_train.npy", "y_train.npy", 1);
  EXPECT_THAT(opening(), refuses("no test or validation split", "x_train.npy"));
  write_pair("x_val.npy", "y_val.npy", 2);
  EXPECT_THAT(read().labels, ElementsAre(2));
  folder.write("x_test.npy", npy("|u1", "(1, 4)", noise(4)));
  EXPECT_THAT(read().labels, ElementsAre(2)) << "the test split has no labels";
  write_pair("x_test.npy", "y_test.npy", 3);
  EXPECT_THAT(read().labels, ElementsAre(3));
  EXPECT_THAT(open_training()->read(1).labels, ElementsAre(1));
  EXPECT_EQ(open_training_split(folder.path() / "x_train.npy", request), nullptr);
}

TEST_F(Splits, TakesOneOfTwoCopiesButNotOneOfTwoDataSets) {
  write_pair("t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz", 1);
  write_pair("t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte", 1);
  EXPECT_THAT(open()->source(), EndsWith("t10k-images-idx3-ubyte"));
  write_pair("k49-test-images-idx3-ubyte", "k49-test-labels-idx1-ubyte", 2);
  EXPECT_THAT(opening(), refuses("k49-test-images", "t10k-images", "give the path"));
  EXPECT_THAT(read("k49-test-images-idx3-ubyte").labels, ElementsAre(2));
}

TEST_F(Splits, EntersAFolderThatWasUnpackedIntoItsOwnName) {
  request.classes = 2;
  for (const char* name : {"seg_test/seg_test/a/1.png", "seg_test/seg_test/b/1.png",
                           "train/train/a/1.png", "train/train/b/1.png"})
    write_image(name);
  EXPECT_THAT(read().labels, ElementsAre(0, 1));
  EXPECT_THAT(open_training()->source(), EndsWith("train/train"));
}

TEST_F(Splits, TakesValidBesideInvalidForAClass) {
  request.classes = 2;
  write_image("Invalid/1.png");
  write_image("Valid/1.png");
  EXPECT_THAT(read().labels, ElementsAre(0, 1));
}

TEST_F(Splits, MixesTheClassesOfTrainingImages) {
  write_image("val/7/a.png");
  for (int i = 0; i < 40; ++i) {
    write_image("train/" + std::to_string(i / 10) + "/" + std::to_string(i) + ".png", i / 10);
  }
  EXPECT_THAT(read().labels, ElementsAre(7));
  const Batch batch = open_training()->read(10);
  EXPECT_GT(std::set(batch.labels.begin(), batch.labels.end()).size(), 2);
  for (std::size_t i = 0; i < 10; ++i) EXPECT_EQ(batch.pixels[4 * i], batch.labels[i]);
}

TEST_F(Splits, RefusesAFolderWithoutData) {
  folder.write("README.txt", "nothing here");
  EXPECT_THAT(opening(), refuses("no images were found"));
  EXPECT_EQ(open_training(), nullptr);
}

}  // namespace
}  // namespace scdcnn::data
