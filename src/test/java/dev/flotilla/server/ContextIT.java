package dev.flotilla.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.detector.Detector;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.scheduler.Scheduler;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;

class ContextIT {
    private final Scene scene = new Scene();

    @ParameterizedTest
    @ValueSource(classes = {Detector.class, Scheduler.class, ConfigManager.class})
    void theContextHoldsOneOf(Class<? extends Controller> type) {
        ApplicationContext context = scene.fleet.startControlPlane().context();

        assertThat(BeanFactoryUtils.beansOfTypeIncludingAncestors(context, Controller.class)
                        .values())
                .filteredOn(type::isInstance)
                .containsExactly(context.getBean(type));
    }
}
