package jvm

import (
	"slices"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"
)

var detection = kit.Detection{Stacks: []string{"java"}, Detect: detect}

// detect takes Maven where a package has both builds, unless the project itself runs only Gradle.
func detect(s *survey.Survey) {
	builds := gradleBuilds(s)
	preferred := slices.DeleteFunc(slices.Clone(builds), func(dir string) bool {
		u := s.Package("java", dir)
		return u.Automates("mvn") || u.Automates("mvnw") || !u.Automates("gradle") && !u.Automates("gradlew")
	})
	modules := detectMaven(s, preferred)
	for _, dir := range builds {
		if u := s.Package("java", dir); slices.Contains(modules, dir) {
			u.Omit("the Gradle build", "Maven builds the same package", "add its test command to the contract")
		} else {
			detectGradle(u, builds)
		}
	}
}
