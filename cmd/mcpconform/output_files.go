package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// standardOutput stands in a fileSet, where every other name is an absolute path.
const standardOutput = "stdout"

// fileSet maps the files that a command uses to the flags that name them, so that no output overwrites another file of the command.
type fileSet map[string]string

func (s fileSet) read(flag, path string) {
	if path != "" {
		s[resolve(path)] = flag
	}
}

// write reserves path for one output.
func (s fileSet) write(flag, path string) error {
	name := standardOutput
	if !isStdout(path) {
		if err := checkWritable(path); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		name = resolve(path)
	}
	for taken, other := range s {
		if path != os.DevNull && (taken == name || name != standardOutput && sameFile(taken, name)) {
			return fmt.Errorf("%s and %s both name %s; give each a file of its own", other, flag, name)
		}
	}
	s[name] = flag
	return nil
}

// console is where text for people goes: stdout, unless an output has taken it.
func (s fileSet) console(cmd *cobra.Command) io.Writer {
	if s[standardOutput] != "" {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}

func isStdout(path string) bool {
	return path == "-" || path != os.DevNull && isOpenAs(os.Stdout, path)
}

// sameFile also sees through a file system that ignores case.
func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second) && first.Mode().IsRegular()
}

// isOpenAs reports whether path leads to where a standard stream goes, as /dev/stderr does. That may be a log, which must not be replaced.
func isOpenAs(stream *os.File, path string) bool {
	open, _ := stream.Stat()
	named, _ := os.Stat(path)
	return os.SameFile(open, named)
}

// resolve follows symbolic links, so that a write replaces the file and not the link.
func resolve(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = target
	} else if folder, folderErr := filepath.EvalSymlinks(filepath.Dir(path)); folderErr == nil {
		path = filepath.Join(folder, filepath.Base(path))
		// A link may lead to a file that is yet to be written.
		if next, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
			if !filepath.IsAbs(next) {
				next = filepath.Join(folder, next)
			}
			return resolve(next)
		}
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func checkWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir(), strings.HasSuffix(filepath.ToSlash(path), "/"):
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case err == nil && !info.Mode().IsRegular(), isOpenAs(os.Stderr, path):
		return nil
	case err == nil:
		if err := writeInPlace(path, 0, func(io.Writer) error { return nil }); err != nil {
			return err
		}
	case !errors.Is(err, fs.ErrNotExist):
		return cannotWrite(path, err)
	}
	draft, err := createBeside(resolve(path))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: the folder %s does not exist or takes no files", path, filepath.Dir(path))
	} else if err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, errors.Join(draft.Close(), os.Remove(draft.Name())))
}

// writeFile leaves either the old file or the whole new one. A device or a pipe is written as it is.
func writeFile(cmd *cobra.Command, path string, render func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case isStdout(path):
		return render(cmd.OutOrStdout())
	case isOpenAs(os.Stderr, path):
		return cannotWrite(path, render(os.Stderr))
	case err == nil && !old.Mode().IsRegular():
		return writeInPlace(path, 0, render)
	}
	target := resolve(path)
	draft, err := createBeside(target)
	if err != nil {
		return cannotWrite(path, err)
	}
	if old != nil {
		_ = draft.Chmod(old.Mode()) // Some file systems have no modes.
	}
	if err = errors.Join(render(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return cannotWrite(path, err)
}

// createBeside differs from os.CreateTemp in leaving the mode to the umask, so that CI can collect the file.
func createBeside(path string) (*os.File, error) {
	return os.OpenFile(filepath.Join(filepath.Dir(path), ".mcpconform-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func writeInPlace(path string, flags int, render func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err == nil {
		err = errors.Join(render(file), file.Close())
	}
	return cannotWrite(path, err)
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // Its path may be the draft's.
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
