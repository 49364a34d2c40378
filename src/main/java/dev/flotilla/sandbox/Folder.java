package dev.flotilla.sandbox;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The folder of one running fleet. It is locked, private to its user, and starts afresh each time. */
final class Folder implements AutoCloseable {
    private static final String LOCK = "sandbox.lock";
    private static final String SAMPLE = "nginx.yaml";
    private static final String DATA = "data";
    private static final String LOGS = "logs";
    private static final String BIN = "bin";

    private final Path root;
    private final FileChannel lock;

    private Folder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    static Folder claim(Path path) throws IOException {
        Path root = path.toAbsolutePath().normalize();
        try {
            Files.createDirectories(root);
        } catch (IOException failure) {
            throw new IOException("cannot make the folder " + root + " (" + failure + ")", failure);
        }
        try (Stream<Path> entries = Files.list(root)) {
            if (entries.findAny().isPresent() && !Files.exists(root.resolve(LOCK))) {
                throw new IOException(root + " holds files that are not a sandbox's; choose another with --folder");
            }
        }
        FileChannel lock = FileChannel.open(root.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!acquire(lock)) {
            lock.close();
            throw new IOException(
                    "a sandbox is already running in " + root + "; stop it, or give this one its own --folder");
        }
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
        for (String part : List.of(DATA, LOGS, BIN)) {
            deleteTree(root.resolve(part));
            Files.createDirectory(root.resolve(part));
        }
        Files.writeString(root.resolve(".gitignore"), "*\n");
        return new Folder(root, lock);
    }

    Path data() {
        return root.resolve(DATA);
    }

    Path logs() {
        return root.resolve(LOGS);
    }

    Path kubeconfig(String cluster) {
        return root.resolve(cluster + ".kubeconfig");
    }

    Path sample() {
        return root.resolve(SAMPLE);
    }

    /** The jar carries the sample, for a sandbox that runs outside a checkout. */
    void writeSample() throws IOException {
        try (InputStream sample = Objects.requireNonNull(Folder.class.getResourceAsStream("/samples/" + SAMPLE))) {
            Files.write(sample(), sample.readAllBytes());
        }
    }

    Path shellSettings() {
        return root.resolve("env");
    }

    /** Writes the file that points a shell's kubectl at this fleet, and keeps its cache out of the home folder. */
    void writeShellSettings(Path kubectl, Path kubeconfig) throws IOException {
        Files.createSymbolicLink(root.resolve(BIN).resolve("kubectl"), kubectl);
        Files.writeString(shellSettings(), """
                export KUBECONFIG=%s
                export KUBECACHEDIR=%s
                export PATH=%s:"$PATH"
                """.formatted(
                        quoted(kubeconfig), quoted(data().resolve("kubectl-cache")), quoted(root.resolve(BIN))));
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    /** Links are removed, not followed. */
    static void deleteTree(Path tree) throws IOException {
        if (Files.exists(tree, LinkOption.NOFOLLOW_LINKS)) {
            try (Stream<Path> paths = Files.walk(tree)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    static String quoted(Path path) {
        String text = path.toString();
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    private static boolean acquire(FileChannel lock) throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }
}
