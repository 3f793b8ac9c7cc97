package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Version is that of the newest section of CHANGELOG.md.
const Version = "0.1.0"

// describeBuild adds to the version what tells one build from another.
func describeBuild() string {
	commit, modified := "", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = fmt.Sprintf("commit %.12s, ", setting.Value)
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = "modified, "
			}
		}
	}
	return fmt.Sprintf("%s (%s%s%s, %s/%s)", Version, commit, modified, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
