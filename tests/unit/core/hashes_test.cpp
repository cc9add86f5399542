#include "results/hashes.hpp"

#include <gtest/gtest.h>

#include "data/files.hpp"

namespace joulie::core {
namespace {

class InputHashesTest : public testing::Test {
protected:
    InputHashesTest() { write_file(path, "abcdef"); }

    ScratchFolder folder{testing::TempDir()};
    std::string path = folder.path() + "/input";
};

TEST_F(InputHashesTest, WhatWasShownIsNotReadAgainAndTheRestIs) {
    InputHashes hashes({path});
    hashes.show(path, 0, "AB");
    hashes.show(path, 2, "C");
    EXPECT_EQ(hashes.all().at(path), hash_of_text("ABCdef"));
}

TEST_F(InputHashesTest, BytesOutOfTurnOrOfOtherFilesDoNotCount) {
    InputHashes hashes({path, folder.path()});
    hashes.show(path, 1, "B");
    hashes.show(path, 0, "ab");
    hashes.show(path, 0, "AB");
    hashes.show(path + "2", 2, "C");
    hashes.show(folder.path(), 0, "A");
    EXPECT_EQ(hashes.all().size(), 2);
    for (const auto& [name, hash] : hashes.all()) EXPECT_EQ(hash, hash_of_text("abcdef")) << name;
}

TEST_F(InputHashesTest, AFileThatChangesBeforeItIsHashedIsNamed) {
    const std::string steady = folder.path() + "/steady";
    write_file(steady, "");
    InputHashes hashes({path, steady});
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) + std::chrono::seconds(1));
    hashes.all();
    EXPECT_EQ(hashes.changed(), std::set{path});
}

TEST_F(InputHashesTest, AHashStaysOnceItIsGiven) {
    InputHashes hashes({path});
    hashes.all();
    write_file(path, "other");
    hashes.show(path, 0, "other");
    EXPECT_EQ(hashes.all().at(path), hash_of_text("abcdef"));
}

}  // namespace
}  // namespace joulie::core
