#include "config/inputs.hpp"

#include <gtest/gtest.h>

#include <joulie/files.hpp>

namespace joulie::core {
namespace {

class InputHashesTest : public testing::Test {
protected:
    InputHashesTest() { write_file(path, "abcdef"); }

    ScratchFolder folder{testing::TempDir()};
    std::string path = folder.path() + "/input";
};

TEST_F(InputHashesTest, WhatWasShownIsNotReadAgainAndTheRestIs) {
    InputHashes hashes({path}, "/own");
    hashes.show(path, 0, "AB");
    hashes.show(path, 2, "C");
    EXPECT_EQ(hashes.all().at(path), hash_of_text("ABCdef"));
}

TEST_F(InputHashesTest, BytesOutOfTurnOrOfOtherFilesDoNotCount) {
    InputHashes hashes({path, folder.path()}, "/own");
    hashes.show(path, 1, "B");
    hashes.show(path, 0, "ab");
    hashes.show(path, 0, "AB");
    hashes.show(path + "2", 2, "C");
    hashes.show(folder.path(), 0, "A");
    EXPECT_EQ(hashes.all().size(), 2);
    for (const auto& [name, hash] : hashes.all()) EXPECT_EQ(hash, hash_of_text("abcdef")) << name;
}

TEST_F(InputHashesTest, AFileThatChangesBeforeItIsHashedIsRefused) {
    InputHashes hashes({path}, "/own");
    write_file(path, "abcdefg");
    EXPECT_THROW(hashes.all(), InputChanged);
}

TEST_F(InputHashesTest, ARunAnswersOnlyForItsOwnInputs) {
    const std::string other = folder.path() + "/other";
    write_file(other, "");
    InputHashes hashes({path, other}, "/own");
    Tree config;
    config.set("path", path);
    RunInputs inputs(hashes, config);
    write_file(other, "changed");
    EXPECT_EQ(inputs.checked_hashes()[path].text, hash_of_text("abcdef"));
    inputs.add(other);
    EXPECT_THROW(inputs.require_unchanged(), InputChanged);
}

TEST_F(InputHashesTest, AHashStaysOnceItIsGiven) {
    InputHashes hashes({path}, "/own");
    hashes.all();
    write_file(path, "other");
    hashes.show(path, 0, "other");
    EXPECT_EQ(hashes.all().at(path), hash_of_text("abcdef"));
}

}  // namespace
}  // namespace joulie::core
