package lang

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proctor/internal/lang/kit"
)

// common is what belongs to no one language.
var common = kit.Tools{
	Products: []kit.Product{
		{Name: ".DS_Store", Purpose: kit.Scratch},
		{Name: "*", Purpose: kit.Scratch, Holds: "CACHEDIR.TAG", IfIgnored: true},
	},
	Caches: []kit.Cache{{
		Name: "xdg", Variable: "XDG_CACHE_HOME", Path: ".cache",
		Links: []string{"ms-playwright", "Cypress", "puppeteer", "huggingface", "torch", "node"},
	}},
	InstallInputs: []string{"*.lock", "*-lock", "*.patch"},
}

// Tools returns those of all languages as one.
var Tools = sync.OnceValue(func() *kit.Tools {
	all := &kit.Tools{Caches: slices.Clone(common.Caches), InstallInputs: slices.Clone(common.InstallInputs)}
	for _, language := range All {
		all.Products = append(all.Products, language.Tools.Products...)
		all.Caches = append(all.Caches, language.Tools.Caches...)
		all.Compiled = append(all.Compiled, language.Tools.Compiled...)
		all.ScratchInDependencies = append(all.ScratchInDependencies, language.Tools.ScratchInDependencies...)
		all.InstallInputs = append(all.InstallInputs, language.Tools.InstallInputs...)
	}
	// These come last, since a folder of dependencies may have the tag of a cache too.
	all.Products = append(all.Products, common.Products...)
	return all
})

// productsNamed is asked about every file of a tree, so most names must cost no more than a look-up.
func productsNamed(name string) (found []*kit.Product) {
	index := productIndex()
	found = slices.Clip(index.exact[name])
	for _, product := range index.globs {
		prefix, suffix, _ := strings.Cut(product.Name, "*")
		if len(name) >= len(prefix)+len(suffix) && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			found = append(found, product)
		}
	}
	return found
}

type products struct {
	exact  map[string][]*kit.Product
	globs  []*kit.Product
	marked []*kit.Product // of any name
}

var productIndex = sync.OnceValue(func() products {
	index := products{exact: map[string][]*kit.Product{}}
	for i := range Tools().Products {
		switch product := &Tools().Products[i]; {
		case product.Name == "*":
			index.marked = append(index.marked, product)
		case strings.Contains(product.Name, "*"):
			index.globs = append(index.globs, product)
		default:
			index.exact[product.Name] = append(index.exact[product.Name], product)
		}
	}
	return index
})

// AlwaysProduct returns what an entry is if only tools make one of that name, whether or not git ignores it; or nil.
func AlwaysProduct(name string, isBeside func(name string) bool) *kit.Product {
	for _, p := range productsNamed(name) {
		if !p.IfIgnored && (p.Beside == "" || isBeside(p.Beside)) {
			return p
		}
	}
	return nil
}

// ProductAt returns what an entry that git does not ship is, or nil. exists takes paths like file.
func ProductAt(file string, exists func(file string) bool) *kit.Product {
	if product := productItself(file, exists); product != nil {
		return product
	}
	// Git may ship a part of such a folder, as with .yarn/releases beside .yarn/cache.
	if dir := path.Dir(file); dir != "." {
		if outer := productItself(dir, exists); outer != nil && outer.Purpose == kit.Dependencies {
			return outer
		}
	}
	return nil
}

func productItself(file string, exists func(file string) bool) *kit.Product {
	for _, p := range slices.Concat(productsNamed(path.Base(file)), productIndex().marked) {
		isBeside := p.Beside == "" || exists(path.Join(path.Dir(file), p.Beside))
		if isBeside && (p.Holds == "" || exists(path.Join(file, p.Holds))) {
			return p
		}
	}
	return nil
}

// ScratchNamed returns the scratch that tools write under this name, or nil.
func ScratchNamed(name string) *kit.Product {
	for _, p := range productsNamed(name) {
		if p.Purpose == kit.Scratch {
			return p
		}
	}
	return nil
}

// IsScratchInDependencies reports whether tools write an entry of this name among their dependencies as they run.
func IsScratchInDependencies(name string) bool {
	return ScratchNamed(name) != nil || slices.ContainsFunc(Tools().ScratchInDependencies, func(glob string) bool {
		matches, _ := path.Match(glob, name) // the globs are ours, and sound
		return matches
	})
}

// IsDependencyFolder reports whether a folder of this name holds other people's code, whether git ships it or not.
func IsDependencyFolder(name string) bool {
	return slices.ContainsFunc(productsNamed(name), func(p *kit.Product) bool {
		return p.Purpose == kit.Dependencies && p.Beside == ""
	})
}

// IsInstalledBy reports whether one of the setups, each a command line, fills a folder of dependencies.
func IsInstalledBy(product *kit.Product, setups []string) bool {
	installs := regexp.MustCompile(product.InstalledBy)
	return slices.ContainsFunc(setups, func(setup string) bool { return installs.MatchString(setup + "\n") })
}

// IsCode reports whether a file is source code by its name, or what source code compiles to.
func IsCode(file string) bool {
	return Of(file) != nil || slices.Contains(Tools().Compiled, path.Ext(file))
}

// DecidesInstall reports whether a file has a say in which dependencies are installed.
func DecidesInstall(file string) bool {
	return slices.ContainsFunc(Tools().InstallInputs, func(glob string) bool {
		subject := path.Base(file)
		if strings.Contains(glob, "/") {
			subject = path.Join(path.Base(path.Dir(file)), subject)
		}
		matches, _ := path.Match(glob, subject) // the globs are ours, and sound
		return matches
	})
}

// InstallRunsOwnCode reports whether such a file has an installer run the project's code.
func InstallRunsOwnCode(file string, content []byte) bool {
	return slices.ContainsFunc(All, func(language *kit.Language) bool {
		runs := language.Tools.InstallRunsOwnCode
		return runs != nil && runs(path.Base(file), content)
	})
}
