// Rings Ariadne's webhook for every finished build that did not pass, in any job of this controller.
// Put it in $JENKINS_HOME/init.groovy.d/, and give the controller two environment variables:
//   ARIADNE_WEBHOOK_URL         http://ariadne-eventsource-svc.ariadne.svc:12000/jenkins
//   ARIADNE_WEBHOOK_TOKEN_FILE  a file that holds the token of the Secret ariadne-webhook
import groovy.json.JsonOutput
import hudson.model.Result
import hudson.model.Run
import hudson.model.TopLevelItem
import hudson.model.listeners.RunListener
import java.util.concurrent.TimeUnit
import java.util.logging.Logger
import jenkins.util.Timer

class AriadneListener extends RunListener<Run> {
  static final Logger LOG = Logger.getLogger('ariadne')
  static final List<Long> RETRY_SECONDS = [5L, 30L, 120L]

  AriadneListener() { super(Run) }

  @Override
  void onFinalized(Run run) {
    // A matrix's child is no job of its own, and its parent is announced too.
    if (run.result != Result.SUCCESS && run.result != Result.NOT_BUILT && run.parent instanceof TopLevelItem) {
      ringLater(JsonOutput.toJson([job: run.parent.fullName, build: run.number]), 0L, 0)
    }
  }

  // Off the build's own thread, so that a slow webhook never holds an executor.
  static void ringLater(String body, long seconds, int retries) {
    Runnable task = {
      try {
        ring(body)
      } catch (Exception error) {
        LOG.warning("Ariadne was not told of ${body}: ${error}")
        if (retries < RETRY_SECONDS.size()) {
          ringLater(body, RETRY_SECONDS[retries], retries + 1)
        }
      }
    }
    Timer.get().schedule({ task.run() } as java.util.concurrent.Callable, seconds, TimeUnit.SECONDS)
  }

  static void ring(String body) {
    String token = new File(System.getenv('ARIADNE_WEBHOOK_TOKEN_FILE')).getText('UTF-8').trim()
    HttpURLConnection post = (HttpURLConnection) new URL(System.getenv('ARIADNE_WEBHOOK_URL')).openConnection()
    try {
      post.requestMethod = 'POST'
      post.instanceFollowRedirects = false
      post.connectTimeout = 5000
      post.readTimeout = 10000
      post.doOutput = true
      post.setRequestProperty('Authorization', 'Bearer ' + token)
      post.setRequestProperty('Content-Type', 'application/json')
      post.outputStream.withStream { it.write(body.getBytes('UTF-8')) }
      if (post.responseCode != 200) {
        throw new IOException("the webhook answered ${post.responseCode}")
      }
    } finally {
      post.disconnect()
    }
  }
}

// Running this again, from the script console, replaces the listener.
def listeners = RunListener.all()
listeners.findAll { it.class.name == AriadneListener.name }.each { listeners.remove(it) }
listeners.add(new AriadneListener())
