package dev.flotilla.sandbox;

import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.nio.file.Path;

/** A shell that has read the sandbox's settings. */
final class Terminal {
    private Terminal() {}

    static Outcome run(TestFleet fleet, String line) throws IOException, InterruptedException {
        Path settings = fleet.kubeconfig(TestFleet.HUB).resolveSibling("env");
        return Outcome.of(new ProcessBuilder("/bin/sh", "-c", ". " + Folder.quoted(settings) + " && " + line));
    }
}
