package dev.flotilla.cli;

import java.io.PrintWriter;
import java.io.StringWriter;

/** One run of the command line, in this JVM. */
record Invocation(int status, String out, String err) {
    static Invocation of(String... arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        int status = Flotilla.commandLine(arguments)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Invocation(status, out.toString(), err.toString());
    }
}
