package dev.flotilla.chart;

import dev.flotilla.sandbox.Sandbox;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Stands in for Services: each connection to a port on loopback goes to the next of the ready pods. */
final class Balancer implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx();
    private final NetClient client = vertx.createNetClient();
    private final AtomicInteger turn = new AtomicInteger();

    /** Returns the port that it listens on. */
    int serve(Supplier<List<Integer>> readyPorts) {
        return vertx.createNetServer()
                .connectHandler(caller -> forward(caller, readyPorts.get()))
                .listen(0, Sandbox.LOOPBACK)
                .await()
                .actualPort();
    }

    private void forward(NetSocket caller, List<Integer> ports) {
        if (ports.isEmpty()) {
            caller.close();
            return;
        }
        caller.pause();
        client.connect(ports.get(turn.getAndIncrement() % ports.size()), Sandbox.LOOPBACK)
                .onFailure(refused -> caller.close())
                .onSuccess(pod -> {
                    caller.pipeTo(pod);
                    pod.pipeTo(caller);
                });
    }

    @Override
    public void close() {
        vertx.close().await();
    }
}
