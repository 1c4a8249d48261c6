package jvm

import "proctor/internal/lang/kit"

var tools = kit.Tools{
	Products: []kit.Product{
		{Name: "target", Purpose: kit.Output, Beside: "pom.xml"},
		{Name: "build", Purpose: kit.Output, Beside: "build.gradle", IfIgnored: true},
		{Name: "build", Purpose: kit.Output, Beside: "build.gradle.kts", IfIgnored: true},
		{Name: ".gradle", Purpose: kit.Output, IfIgnored: true},
	},
	Compiled: []string{".class", ".jar"},
	Caches: []kit.Cache{
		{
			Name: "maven", Variable: "JAVA_TOOL_OPTIONS", Property: "maven.repo.local", Path: ".m2/repository",
			Markers: []string{"pom.xml"}, Copies: []string{"."},
		},
		{
			Name: "maven-wrapper", Variable: "MAVEN_USER_HOME", Path: ".m2", Part: "wrapper",
			Markers: []string{"mvnw"}, Copies: []string{"."},
		},
		{
			Name: "gradle", Variable: "GRADLE_USER_HOME", Path: ".gradle",
			Markers: []string{"gradlew", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"},
			Links:   []string{"gradle.properties", "init.*"}, Copies: []string{"wrapper", "caches/modules-2"},
		},
	},
}
