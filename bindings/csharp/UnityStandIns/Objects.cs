// Stand-ins for the few parts of Unity that the package touches, written from Unity's documentation.
using System;
using System.Collections.Generic;
using System.Linq;
using UnityStandIns;

namespace UnityEngine
{
    [Flags]
    public enum HideFlags { None = 0, HideInHierarchy = 1 }

    public enum FindObjectsSortMode { None }

    public class Object
    {
        internal bool IsDestroyed;

        public string name { get; set; }

        public HideFlags hideFlags { get; set; }

        // As in Unity, a destroyed object equals null.
        public static bool operator ==(Object left, Object right) => ReferenceEquals(Alive(left), Alive(right));

        public static bool operator !=(Object left, Object right) => !(left == right);

        public static void Destroy(Object target) => DestroyImmediate(target);

        public static void DestroyImmediate(Object target)
        {
            if (target != null) target.Perish();
        }

        public static void DontDestroyOnLoad(Object target)
        {
            if (!Application.isPlaying) throw new InvalidOperationException("DontDestroyOnLoad is only for play mode.");
            ((GameObject)target).SurvivesLoads = true;
        }

        public static T FindObjectOfType<T>() => UnityHost.Objects.SelectMany(gameObject => gameObject.Components).OfType<T>().FirstOrDefault();

        public static T[] FindObjectsByType<T>(FindObjectsSortMode sortMode) => UnityHost.Objects.SelectMany(gameObject => gameObject.Components).OfType<T>().ToArray();

        public override bool Equals(object obj) => ReferenceEquals(this, obj);

        public override int GetHashCode() => base.GetHashCode();

        internal virtual void Perish() => IsDestroyed = true;

        private static Object Alive(Object candidate) => candidate is { IsDestroyed: false } ? candidate : null;
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> Components = new();
        internal bool SurvivesLoads;

        public GameObject(string name = "")
        {
            this.name = name;
            transform = new Transform { gameObject = this, name = name };
            UnityHost.Objects.Add(this);
        }

        public Transform transform { get; }

        public bool activeSelf { get; set; } = true;

        public SceneManagement.Scene scene { get; internal set; }

        public T AddComponent<T>() where T : Component
        {
            var component = (T)Activator.CreateInstance(typeof(T), nonPublic: true);
            (component.gameObject, component.name) = (this, name);
            Components.Add(component);
            UnityHost.Send(component, "Awake");
            UnityHost.Send(component, "OnEnable");
            return component;
        }

        public T GetComponent<T>() => Components.OfType<T>().FirstOrDefault();

        internal override void Perish()
        {
            foreach (Transform child in transform.Children.ToArray()) DestroyImmediate(child.gameObject);
            foreach (Component component in Components.ToArray()) DestroyImmediate(component);
            UnityHost.Objects.Remove(this);
            transform.IsDestroyed = IsDestroyed = true;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }

        public Transform transform => gameObject.transform;

        public T GetComponent<T>() => gameObject.GetComponent<T>();

        public bool TryGetComponent<T>(out T component)
        {
            foreach (Component candidate in gameObject.Components)
            {
                if (candidate is not T found) continue;
                component = found;
                return true;
            }
            component = default;
            return false;
        }

        public T GetComponentInParent<T>()
        {
            for (Transform next = transform; next is not null; next = next.parent)
                if (next.TryGetComponent(out T component)) return component;
            return default;
        }

        public void GetComponentsInChildren<T>(List<T> results)
        {
            results.Clear();
            results.AddRange(transform.Family().SelectMany(member => member.gameObject.Components).OfType<T>());
        }

        internal override void Perish()
        {
            if (this is not MonoBehaviour { enabled: false }) UnityHost.Send(this, "OnDisable");
            UnityHost.Send(this, "OnDestroy");
            gameObject.Components.Remove(this);
            IsDestroyed = true;
        }
    }

    public class MonoBehaviour : Component
    {
        private bool isEnabled = true;

        public bool isActiveAndEnabled => isEnabled;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                if (isEnabled == value) return;
                isEnabled = value;
                UnityHost.Send(this, value ? "OnEnable" : "OnDisable");
            }
        }
    }

    public sealed class Renderer : Component
    {
        public bool enabled { get; set; } = true;

        public bool forceRenderingOff { get; set; }
    }

    public sealed class Transform : Component
    {
        internal readonly List<Transform> Children = new();

        /// <summary>Unlike Unity's, it does not follow the parent, and so is the same as the local one.</summary>
        public Vector3 position
        {
            get => IsDestroyed ? throw new InvalidOperationException("The transform has been destroyed.") : localPosition;
            set => localPosition = value;
        }

        public Vector3 localPosition { get; set; }

        public Vector3 localScale { get; set; } = new(1, 1, 1);

        public Quaternion localRotation { get => rotation; set => rotation = value; }

        public Transform parent { get; private set; }

        public Quaternion rotation { get; set; } = Quaternion.identity;

        public void SetParent(Transform newParent)
        {
            parent?.Children.Remove(this);
            parent = newParent;
            newParent?.Children.Add(this);
            foreach (Component component in Family().SelectMany(member => member.gameObject.Components)) UnityHost.Send(component, "OnTransformParentChanged");
        }

        internal List<Transform> Family()
        {
            var family = new List<Transform> { this };
            for (int i = 0; i < family.Count; i++) family.AddRange(family[i].Children);
            return family;
        }
    }
}
