package dev.flotilla.interpreter.lua;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import party.iroiro.luajava.JFunction;
import party.iroiro.luajava.Lua;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * The child process: it runs {@code host.lua} on its main thread and watches it from another. Only this class, {@link
 * Frame} and luajava are on its class path.
 */
final class LuaHost {
    static final int TIME_LIMIT_MILLIS = 1000;
    static final int MEMORY_LIMIT_MIB = 128;
    static final int RESULT_LIMIT_BYTES = 8 << 20;
    static final String DRIVER = "host.lua";

    /** Lets the instruction hook go first, which names a line and spares the process. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(150);

    private static final long WATCH_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** A script pays this much of each wait for the parent. The rest, such as class loading, is not its doing. */
    private static final long CHARGED_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final int LUA_GCCOUNT = 3;

    private final Lua lua = new Lua51();
    private final Lua51Natives natives = (Lua51Natives) lua.getLuaNatives();
    private final Thread watchdog = new Thread(this::watch, "watchdog");
    private boolean armed;
    private long deadline;
    private long disarmedAt;

    private LuaHost() {}

    public static void main(String[] arguments) throws IOException {
        new LuaHost().serve();
    }

    private void serve() throws IOException {
        watchdog.setDaemon(true);
        watchdog.start();
        lua.openLibraries();
        try (InputStream driver = Objects.requireNonNull(LuaHost.class.getResourceAsStream(DRIVER))) {
            byte[] source = driver.readAllBytes();
            lua.load(ByteBuffer.allocateDirect(source.length).put(source).flip(), "=host");
        }
        lua.push((JFunction) this::arm);
        lua.push((JFunction) this::disarm);
        lua.push((JFunction) this::rearm);
        lua.push((JFunction) this::overdue);
        lua.push(RESULT_LIMIT_BYTES);
        lua.pCall(5, 0);
    }

    private synchronized int arm(Lua caller) {
        disarmedAt = System.nanoTime();
        deadline = disarmedAt + TimeUnit.MILLISECONDS.toNanos(TIME_LIMIT_MILLIS);
        return rearm(caller);
    }

    private synchronized int disarm(Lua caller) {
        armed = false;
        disarmedAt = System.nanoTime();
        return 0;
    }

    private synchronized int rearm(Lua caller) {
        deadline += Math.max(0, System.nanoTime() - disarmedAt - CHARGED_WAIT_NANOS);
        armed = true;
        LockSupport.unpark(watchdog);
        return 0;
    }

    private synchronized int overdue(Lua caller) {
        caller.push(armed && System.nanoTime() - deadline > 0);
        return 1;
    }

    private void watch() {
        while (true) {
            if (enforceLimits()) {
                LockSupport.parkNanos(WATCH_INTERVAL_NANOS);
            } else {
                LockSupport.park();
            }
        }
    }

    /** False between calls. The driver writes only while disarmed, so holding the lock keeps frames whole. */
    private synchronized boolean enforceLimits() {
        if (!armed) {
            return false;
        }
        // This only reads a counter, which Lua raises before it fills a new block.
        if (natives.lua_gc(lua.getPointer(), LUA_GCCOUNT, 0) > MEMORY_LIMIT_MIB * 1024) {
            giveUp(Frame.OUT_OF_MEMORY);
        } else if (System.nanoTime() - deadline > GRACE_NANOS) {
            giveUp(Frame.STUCK);
        }
        return true;
    }

    /** The parent kills this process on reading the frame. Halting is slower, but works for an orphan too. */
    private static void giveUp(char reason) {
        try {
            new Frame(reason, new byte[0]).write(new DataOutputStream(System.out));
        } catch (IOException unreachable) {
            throw new UncheckedIOException(unreachable);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
