// Command loader loads a static export as an API server of Kubernetes 1.37 would, through upstream's own
// packages, and prints the hash of each folder. It is for tests only.
package main

import (
	"fmt"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: loader DIR")
		os.Exit(2)
	}
	chain, err := load(os.Args[1], nil, make(chan struct{}))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	for plugin, hash := range chain.hashes {
		fmt.Println(plugin, hash)
	}
}
