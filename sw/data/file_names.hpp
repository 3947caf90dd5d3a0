// What the name of a file or folder says about it: its format, its split, and whether it holds
// images or labels. Names are compared word by word, so case, punctuation and word order do not
// matter.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scdcnn::data {

enum class Format { other, idx, npy, cifar, list, image };
enum class Split { none, test, validation, training };
enum class Role { none, images, labels };

struct DataName {
  explicit DataName(const std::filesystem::path& path);

  Format format = Format::other;
  Split split = Split::none;
  Role role = Role::none;
  /// The words that say none of the above, such as "emnist" and "digits", sorted.
  std::vector<std::string> rest;

  bool operator==(const DataName&) const = default;
};

/// Whether the name of a JPEG or PNG file occurs anywhere in `text`.
bool mentions_image(std::string_view text);
bool has_image_extension(std::string_view name);
/// Whether the name is that of an image in a format that is not read, such as BMP.
bool has_unread_image_extension(std::string_view name);

/// The number that a folder's name or a list's label spells, if it is one.
std::optional<double> class_number(std::string_view name);

/// The visible entries of a folder, sorted by name. The files include broken links, so that they
/// are reported instead of being left out.
struct Listing {
  explicit Listing(const std::filesystem::path& folder);

  std::vector<std::string> files;
  std::vector<std::string> folders;
};

/// The labels that belong to an IDX or .npy file of images.
std::optional<std::filesystem::path> find_labels_beside(const std::filesystem::path& images);

}  // namespace scdcnn::data
