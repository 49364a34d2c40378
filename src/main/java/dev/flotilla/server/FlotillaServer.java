package dev.flotilla.server;

import dev.flotilla.kube.client.Transport;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The Spring Boot application of the control plane, with the admin routes. */
@SpringBootApplication(scanBasePackages = "dev.flotilla.admin", proxyBeanMethods = false)
public class FlotillaServer {
    /** Returns once the web server is up, which waits only briefly for the hub. */
    public static ConfigurableApplicationContext start(@Nullable Path kubeconfig, List<String> springArguments) {
        Preloading.start();
        return Launcher.start(FlotillaServer.class, springArguments, controllers -> {
            Config hub = Transport.configOf(kubeconfig);
            controllers.registerBean(Config.class, () -> hub);
            controllers.register(ServeConfiguration.class);
        });
    }
}
