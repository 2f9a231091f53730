package process

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Environment is what a command inherits: our own, less the credentials that are meant for the suite.
func Environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		variable = strings.ToUpper(variable) // Windows ignores the case of a name.
		return strings.HasPrefix(variable, "MCPCONFORM_TOKEN=") ||
			strings.HasPrefix(variable, "MCPCONFORM_HEADER_") || strings.HasPrefix(variable, "MCPCONFORM_QUERY_")
	})
}

// Program names the program that a shell command runs, and nothing that it is given.
// It passes over variables, redirections, and commands that only prepare for another.
func Program(command string) string {
	notProgram := regexp.MustCompile(`^(\w+=|\d*[<>]|(env|exec|\{|!)$)`)
	preparations := strings.Fields(". cat cd echo export mkdir printf set sleep source tee trap umask unset")
	preparation := ""
	for _, words := range split(command) {
		for i, word := range words {
			if notProgram.MatchString(word) || i > 0 && strings.ContainsAny(words[i-1][len(words[i-1])-1:], "<>") {
				continue
			}
			if _, err := exec.LookPath(word); err != nil {
				// It may be a whole command in quotes.
				word, _, _ = strings.Cut(strings.Join(strings.Fields(word), " "), " ")
			}
			if word == "" || word[0] == '-' || strings.ContainsAny(word, "`{=") || strings.Contains(word, "$(") {
				return "a shell command"
			}
			if !slices.Contains(preparations, word) {
				return word
			}
			preparation = word
			break
		}
		// The lines of a here-document are no commands.
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "<<") }) {
			break
		}
	}
	return cmp.Or(preparation, "a shell command")
}

// Words are the words of a shell command, without their quotes and with nothing expanded.
// The sentences that it hands to echo and printf are left out, since they are meant to be read.
func Words(command string) (all []string) {
	prose := regexp.MustCompile(`^[A-Za-z][a-z]*[:,.]?$|\\`)
	for _, words := range split(command) {
		if len(words) > 0 && (words[0] == "echo" || words[0] == "printf") {
			words = slices.DeleteFunc(strings.Fields(strings.Join(words, " ")), prose.MatchString)
		}
		all = append(all, words...)
	}
	return all
}

// split cuts a shell command into simple commands, and each of those into words.
func split(command string) [][]string {
	commands := [][]string{nil}
	var word []byte
	// open has the byte that ends each quotation or substitution in progress.
	var open []byte
	command += "\n"
	for i := 0; i < len(command); i++ {
		b, closer := command[i], byte(0)
		if len(open) > 0 {
			closer = open[len(open)-1]
		}
		switch {
		case closer != 0 && b == closer:
			open = open[:len(open)-1]
			if b != '"' && b != '\'' {
				word = append(word, b)
			}
		case closer == '\'':
			word = append(word, b)
		case b == '\\' && runtime.GOOS != "windows":
			if i++; command[i] != '\n' {
				word = append(word, command[i])
			}
		case b == '"', b == '\'' && closer != '"':
			open = append(open, b)
		case b == '`':
			open, word = append(open, b), append(word, b)
		case b == '(' && (closer == ')' || i > 0 && strings.ContainsRune("$=<>", rune(command[i-1]))):
			open, word = append(open, ')'), append(word, b)
		case b == '{' && i > 0 && command[i-1] == '$':
			open, word = append(open, '}'), append(word, b)
		case b == '#' && closer == 0 && len(word) == 0:
			i += strings.IndexByte(command[i:], '\n') - 1
		case closer != 0, !strings.ContainsRune(" \t\r\n;|&()", rune(b)), b == '&' && i > 0 && command[i-1] == '>':
			word = append(word, b)
		default:
			if last := &commands[len(commands)-1]; len(word) > 0 {
				*last, word = append(*last, string(word)), nil
			}
			if !strings.ContainsRune(" \t\r", rune(b)) {
				commands = append(commands, nil)
			}
		}
	}
	if len(word) > 0 {
		commands = append(commands, []string{string(word)}) // A quotation was left open.
	}
	return commands
}
