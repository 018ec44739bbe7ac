using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>Logs what the observer on this object comes to see and loses. A server would send spawn and despawn messages here.</summary>
    [RequireComponent(typeof(NearcastObserver))]
    public sealed class ShowWhatIsSeen : MonoBehaviour
    {
        private void Awake()
        {
            NearcastObserver observer = GetComponent<NearcastObserver>();
            observer.Entered += entity => Debug.Log($"spawn {entity.name}");
            observer.Left += entity => Debug.Log(entity != null ? $"despawn {entity.name}" : "despawn a destroyed object");
        }
    }
}
