// The reference pages say what the code does.
#include <fmt/core.h>

#include "harness.hpp"
#include "scdcnn/interface/registers.h"

namespace scdcnn::test {
namespace {

std::string page(const std::string& name) { return read_file(source_folder() / "docs" / name); }

/// The whole table that starts with `heading`.
std::string table_in(const std::string& name, const std::string& heading) {
  const std::string text = page(name) + '\n';
  const std::size_t begin = text.find(heading);
  return text.substr(begin, text.find("\n\n", begin) + 1 - begin);
}

TEST(Docs, TheKeyTableIsTheProgramsOwn) {
  EXPECT_EQ(table_in("configuration.md", "| key | kind |"), execute({"config", "--keys"}).output);
}

TEST(Docs, TheRegisterTablesMatchTheHeader) {
  std::string registers = "| offset | register | access | meaning |\n| --- | --- | --- | --- |\n";
#define SCDCNN_X(name, offset, access, description) \
  registers += fmt::format("| {:#04x} | `{}` | {} | {} |\n", offset, #name, #access, description);
  SCDCNN_REGISTERS(SCDCNN_X)
#undef SCDCNN_X
  EXPECT_EQ(table_in("registers.md", "| offset | register |"), registers);

  std::string errors = "| code | error | cause |\n| --- | --- | --- |\n";
#define SCDCNN_X(name, code, description) \
  errors += fmt::format("| {} | `{}` | {} |\n", code, #name, description);
  SCDCNN_ERRORS(SCDCNN_X)
#undef SCDCNN_X
  EXPECT_EQ(table_in("registers.md", "| code | error |"), errors);
}

TEST(Docs, EveryOptionAndEveryFieldOfTheReportIsDescribed) {
  const std::string text = page("report.md");
  for (const char* command : {"run", "inspect", "compile", "config"}) {
    const Outcome help = execute({command, "--help"});
    EXPECT_THAT(help.output, HasSubstr("\n  --set "));
    for (const std::string& line : split(help.output, '\n')) {
      if (!line.starts_with("  --")) continue;
      EXPECT_THAT(text, HasSubstr("`" + split(line, ' ').at(2))) << line;
    }
  }
  const Finished run = run_file({}, "--timing-only");
  for (const char* part :
       {"", "/latency", "/throughput", "/energy", "/area", "/work", "/layers/0"}) {
    for (const auto& field : run.report.at_pointer(part).as_object()) {
      const std::string key(field.key());
      EXPECT_THAT(text, testing::ContainsRegex("[`.]" + key + "[`.]")) << key;
    }
  }
}

}  // namespace
}  // namespace scdcnn::test
