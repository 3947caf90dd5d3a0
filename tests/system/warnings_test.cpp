// Makes every SystemC warning fail the test that caused it.
#include <gtest/gtest-spi.h>

#include "harness.hpp"

namespace scdcnn::test {
namespace {

void fail_on_warning(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
  if (report.get_severity() != sc_core::SC_INFO) ADD_FAILURE() << report.what();
  sc_core::sc_report_handler::default_handler(report, actions);
}

struct StrictSystemC : testing::Environment {
  void SetUp() override { sc_core::sc_report_handler::set_handler(fail_on_warning); }
};

const testing::Environment* const kStrict = testing::AddGlobalTestEnvironment(new StrictSystemC);

TEST(SystemC, AWarningFailsATest) {
  EXPECT_NONFATAL_FAILURE(SC_REPORT_WARNING("test", "on purpose"), "on purpose");
}

}  // namespace
}  // namespace scdcnn::test
