//go:build profile

package main

import (
	"cmp"
	"log"
	"os"
	"runtime/pprof"
)

// With PROFILE=name, the run writes name.cpu.pprof and name.allocs.pprof.
func init() {
	name := os.Getenv("PROFILE")
	if name == "" {
		return
	}
	cpu, cpuErr := os.Create(name + ".cpu.pprof")
	allocs, allocsErr := os.Create(name + ".allocs.pprof")
	if err := cmp.Or(cpuErr, allocsErr, pprof.StartCPUProfile(cpu)); err != nil {
		log.Fatal(err)
	}
	atExit = func() {
		pprof.StopCPUProfile()
		if err := cmp.Or(pprof.Lookup("allocs").WriteTo(allocs, 0), allocs.Close(), cpu.Close()); err != nil {
			log.Fatal(err)
		}
	}
}
