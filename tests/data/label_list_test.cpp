// Lists of "file label" lines, as people and spreadsheets write them.
#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

class LabelList : public DataTest {
 protected:
  LabelList() {
    write_image("val/b 1.png", 2);
    write_image("val/sub/a,2.png", 1);
  }
};

TEST_F(LabelList, ReadsTheSameFromEverySpelling) {
  for (const char* text : {
           "b 1.png 7\nsub/a,2.png 0\n",
           "val/b 1.png\t7\rval\\sub\\a,2.png\t0",
           "\ufeffb 1.png;7;\r\n;;\r\n\r\nsub/a,2.png;0;\r\n",
           "Our test set\n\nfile,label\n\"b 1.png\",\"7\"\n\"sub/a,2.png\",0.0\n",
           "# version 2\n  b 1.png ,  7 \n# old.png 3\nsub/a,2.png, 0\n",
           "label,file\n7,b 1.png\n0,\"sub/a,2.png\"\n",
           "Title\n;File_Name;Class ID;score;\n0;b 1.png;7;3;\n;;;;\n1;sub/a,2.png;0\n",
       }) {
    folder.write("val.txt", text);
    for (const char* path : {"", "val.txt"}) {
      const Batch batch = read(path);
      EXPECT_THAT(batch.labels, ElementsAre(7, 0)) << text;
      EXPECT_THAT(batch.pixels, ElementsAre(2, 2, 2, 2, 1, 1, 1, 1)) << text;
    }
  }
}

TEST_F(LabelList, NamesTheLineThatIsWrong) {
  const auto list = [&](const std::string& text) { return opening("val.txt", text); };
  EXPECT_THAT(list("b 1.png 7\r\n\r\nb 1.png 10"),
              refuses("val.txt:3", "image 1 has label 10", "10 classes"));
  EXPECT_THAT(list("b 1.png cat\nb 1.png 1"), refuses("val.txt:1", "class index"));
  EXPECT_THAT(list("b 1.png 1\nb 1.png"), refuses("val.txt:2", "class index"));
  EXPECT_THAT(list("b 1.png,1,2"), refuses("val.txt:1", "more than a file and a label"));
  EXPECT_THAT(list("b 1.png 1\ngone.png 1"), refuses("gone.png", "No such file"));
  EXPECT_THAT(list("b 1.png 1\nTotal 1"), refuses("Total", "No such file"));
  EXPECT_THAT(list("file,label,class\nb 1.png,1,2"), refuses("val.txt:2", "more than a file"));
  EXPECT_THAT(list("label,file\n1,sub/a,2.png"), refuses("val.txt:2", "3 cells under 2"));
  EXPECT_THAT(list("file,label,note\nb 1.png"), refuses("val.txt:2", "1 cells under 3"));
  EXPECT_THAT(list("label,file\ncat 1,b 1.png"), refuses("val.txt:2", "'cat 1'", "class index"));
  EXPECT_THAT(list("gone.png 1"), refuses("val.txt", "gone.png"));
  EXPECT_THAT(list("file label\n"), refuses("no line names an image"));
  EXPECT_THAT(list(bytes({255, 254, 'b', 0})), refuses("UTF-16"));
  EXPECT_THAT(list(std::string(5000, 'a')), refuses("line 1", "limit is 4096"));
  std::string prose;
  for (int line = 0; line < 1000; ++line) prose += "words\n";
  EXPECT_THAT(list(prose + "b 1.png 7"), refuses("limit of 1000"));
}

TEST_F(LabelList, NeedsNoLabelsWhenNoneAreWanted) {
  request.classes = 0;
  folder.write("val.txt", "b 1.png\nsub/a,2.png 99\n");
  EXPECT_EQ(open()->size(), 2);
  EXPECT_FALSE(open()->labelled());
}

TEST_F(LabelList, IsNotConfusedWithAListOfClassNames) {
  folder.write("val/sub/labels.txt", "cat\ndog\n");
  EXPECT_FALSE(open("val/sub")->labelled());
  folder.write("val/sub/labels.txt", "a,2.png 5\n");
  EXPECT_THAT(read("val/sub").labels, ElementsAre(5));
}

}  // namespace
}  // namespace scdcnn::data
