package propose

import "testing"

func TestCMake(t *testing.T) {
	project := func(text string) files { return files{"CMakeLists.txt": "project(demo C)\n" + text} }
	const test = "add_test(NAME t COMMAND t)\n"
	cmake := tools("cmake --version => cmake version 3.25.1", "make")
	type want = []string
	check(t, []detection{
		{name: "plain", files: project(test), machine: cmake, ids: "tests",
			has: want{"--no-tests=error --output-junit", "${OUT}/build", "kind: junit"}, lacks: want{"-D", "network"}},
		{name: "the Makefile's target is not the suite", machine: cmake, ids: "tests", lacks: want{"run: [make"},
			files: project(test).with(files{"Makefile": "test:\n\t./demo\n"}), has: want{"ctest", "also runs (`./demo`)"}},
		{name: "no cmake", files: project(test).with(files{"Makefile": "test:\n\t./demo\n"}), machine: tools("make"), ids: "tests!"},
		{name: "old cmake", files: project(test), machine: tools("cmake --version => 3.18.4"), ids: "tests",
			has: want{"CMake 3.21"}, lacks: want{"--output-junit"}},
		{name: "tests in comments", machine: cmake, ids: "tests", has: want{"--always-make test"},
			files: project("# " + test + "#[=[\n" + test + "]=]\nmessage(\"\n" + test + "\")").with(files{"Makefile": "test:\n\t./t\n"})},
		{name: "an option of any name guards them", machine: cmake, ids: "tests", has: want{"-Ddemo_CHECKS=ON", "behind FUZZ"},
			lacks: want{"-DFUZZ", "-DUNIX"},
			files: project("option(${PROJECT_NAME}_CHECKS \"(x)\")\r\noption(FUZZ \"\" OFF)\r\nIF (UNIX AND demo_CHECKS)\r\n" +
				"add_subdirectory(t)\r\nendif()\r\n").with(files{"t/CMakeLists.txt": test + "if(FUZZ)\n" + test + "endif()\n"})},
		{name: "the main switch beside a test that is always there", machine: cmake, ids: "tests", has: want{"-DDEMO_BuildTests=ON"},
			files: project(test + "include(Helpers)\nif(DEMO_BuildTests)\nunit(a)\nendif()\n").
				with(files{"cmake/Helpers.cmake": "function(unit name)\ngtest_discover_tests(${name})\nendfunction()\n"})},
		{name: "tests that are built on request", machine: cmake, ids: "tests", has: want{"--target tests"},
			files: project(test + "add_executable(t EXCLUDE_FROM_ALL t.c)\nadd_custom_target(tests DEPENDS t)\n")},
		{name: "a build that downloads", files: project(test + "FetchContent_Declare(g URL x)\n"), machine: cmake, ids: "tests",
			has: want{"network: true", "with the network"}},
		{name: "tests that are a project of their own", machine: cmake, ids: "test-tests",
			files: project("").with(files{"test/CMakeLists.txt": "project(t)\n" + test, "src/CMakeLists.txt": test})},
		{name: "the test task's options", machine: cmake, ids: "tests", has: want{`"$1" '-DA=b c'`, "-LE slow"},
			files: project(test).with(files{"Makefile": "test:\n\tcmake -B b -D 'A=b c'\n\tcd b && ctest -LE slow -j 4\n"})},
		{name: "CI's options", machine: cmake, ids: "tests", has: want{"\"$1\" -DUTILS=ON -DCMAKE_C_STANDARD=99\n", "`-DVALGRIND=ON` of"},
			files: project(test + "option(UTILS x)\nif(UTILS)\n" + test + "endif()").
				with(workflow("cmake -B b -DUTILS=ON -DVALGRIND=ON -DCMAKE_C_STANDARD=99 -DCMAKE_C_COMPILER=icc"))},
	})
}
