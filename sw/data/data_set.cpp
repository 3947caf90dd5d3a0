// Finds the split that is asked for under a path, and hands it to the reader of its format.
#include "scdcnn/data/data_set.hpp"

#include <algorithm>
#include <system_error>

#include "scdcnn/data/array_set.hpp"
#include "scdcnn/data/cifar.hpp"
#include "scdcnn/data/file_names.hpp"
#include "scdcnn/data/refuse.hpp"

namespace scdcnn::data {

namespace {

namespace fs = std::filesystem;

std::unique_ptr<DataSet> open_split(const fs::path& folder, Split split, const Request& request) {
  std::vector<fs::path> batches;
  for (const std::string& file : Listing(folder).files) {
    const DataName name(file);
    if (name.format == Format::cifar && file.starts_with("data_batch")) {
      if (split == Split::training) batches.push_back(folder / file);
    } else if (name.split == split && name.role != Role::labels) {
      if (name.format == Format::cifar) return open_cifar({folder / file}, request);
      if (name.format == Format::idx || name.format == Format::npy) {
        return open_array(folder / file, request);
      }
    }
  }
  if (!batches.empty()) return open_cifar(batches, request);
  const fs::path inner = folder / "cifar-10-batches-bin";
  return fs::is_directory(inner) ? open_split(inner, split, request) : nullptr;
}

}  // namespace

std::unique_ptr<DataSet> open_test_split(const fs::path& path, const Request& request) {
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    return DataName(path).format == Format::cifar ? open_cifar({path}, request)
                                                  : open_array(path, request);
  }
  auto set = open_split(path, Split::test, request);
  if (!set) refuse(path, "the folder holds no test split");
  return set;
}

std::unique_ptr<DataSet> open_training_split(const fs::path& path, const Request& request) {
  std::error_code error;
  return fs::is_directory(path, error) ? open_split(path, Split::training, request) : nullptr;
}

}  // namespace scdcnn::data
