import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.*;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;

/**
 * Spark's usual scheduler, for workers that a test starts itself. Its standalone master and
 * workers would serve web pages, which no setting turns off.
 */
public class ByHand implements ExternalClusterManager {
  public boolean canCreate(String master) {
    return master.equals("spark-by-hand");
  }

  public TaskScheduler createTaskScheduler(SparkContext spark, String master) {
    return new TaskSchedulerImpl(spark);
  }

  public SchedulerBackend createSchedulerBackend(SparkContext spark, String master, TaskScheduler tasks) {
    return new CoarseGrainedSchedulerBackend((TaskSchedulerImpl) tasks, spark.env().rpcEnv());
  }

  public void initialize(TaskScheduler tasks, SchedulerBackend backend) {
    ((TaskSchedulerImpl) tasks).initialize(backend);
  }
}
