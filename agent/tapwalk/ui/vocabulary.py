"""What common labels mean.

The answers are known in every language of `languages/words/`. Each other list has one line for each
of English, Spanish, German, French, Portuguese, Russian, Chinese and Japanese. Screen ids depend on
`LOADING`, `UP`, `SETTINGS`, `NUMBERED_PLACES` and `ROW_COMMANDS`, so those must not change.
"""

from tapwalk.ui.languages.meaning import Meaning
from tapwalk.ui.text import Phrases

DISMISS = Meaning("answers.dismiss")  # as a whole label, it leaves without doing anything
REFUSE = Meaning("answers.refuse")  # as in "Don't delete" or "Keep my account"
AGREE = Meaning("answers.agree")  # to whatever was asked, without saying what that is
ONWARD = Meaning("answers.onward")
SAVE = Meaning("answers.save")
SUBMIT = Meaning("answers.submit", "answers.sign_in")

LOADING = Phrases("""
    loading, please wait, loading please wait, one moment, just a moment, connecting, fetching
    cargando, espere por favor
    wird geladen, laden, bitte warten
    chargement, chargement en cours, veuillez patienter
    carregando, a carregar, aguarde
    загрузка, подождите
    加载中, 正在加载, 请稍候, 載入中
    読み込み中, お待ちください
""")

UP = Phrases("""
    navigate up, ^back$, ^go back$, ^up$
    navegar hacia arriba, desplazarse hacia arriba, ^atrás$, ^volver$
    nach oben, ^zurück$
    revenir en arrière, revenir en haut, ^retour$
    navegar para cima, ^voltar$
    перейти вверх, ^назад$
    转到上一层级, 向上导航, ^返回$
    上へ移動, 前に戻る, ^戻る$
""")

SEARCH = Phrases("""
    search, find, filter, query, q, lookup, buscar, such*, recherch*, pesquis*
    найти, поиск, 搜索, 検索
""")

# These labels open a menu of further screens.
MENU = Phrases("""
    more options, ^more$, menu$, overflow, drawer, navigation$, settings, preferences, ^options$
    más opciones, menú$, ajustes, configuración, panel lateral
    weitere optionen, einstellungen, navigationsleiste
    plus doptions, autres options, paramètres, réglages
    mais opções, configurações, definições
    ещё$, другие параметры, меню, настройки
    更多, 菜单, 侧栏, 抽屉, 设置, 設定
    その他のオプション, メニュー, ドロワー
""")

# These words say that a login was refused.
TURNED_DOWN = Phrases("""
    wrong, incorrect, invalid, failed, try again, locked, not recognized, not recognised, denied
    incorrecto, incorrecta, inválido, inválida, inténtalo de nuevo
    falsch, falsches, falsche, ungültig*, fehlgeschlagen
    incorrecte, invalide, échec, réessayer
    incorreto, incorreta, falhou
    неверн*, неправильн*, ошибка
    错误, 失败, 不正确
    正しくありません, 失敗, 間違
""")

# These words name a page of settings.
PREFERENCES = Phrases("""
    settings, preferences, prefs, ajustes, configuración, einstellungen, paramètres, réglages
    configurações, настройки, 设置, 設定
""")

SETTINGS = Phrases("setting, settings, pref, prefs, preference, preferences, options, menu")

# These words name parts of an app that are told apart by a number.
NUMBERED_PLACES = Phrases("""
    screen, page, level, stage, step, room, world, zone, floor, scene, chapter, section, part, menu
    pantalla, página, nivel, paso, capítulo
    seite, stufe, schritt, kapitel
    écran, niveau, étape, chapitre
    tela, nível, passo, etapa
    экран, страница, уровень, шаг, глава
    关卡, 步骤
    ステージ, レベル, ステップ
""")

# A menu with one of these entries acts on the row that it was opened from.
ROW_COMMANDS = Phrases("""
    ^edit, ^rename, ^delete, ^remove, ^share, ^copy, ^duplicate, ^move, ^open, ^archive, ^details$
    ^editar, ^renombrar, ^eliminar, ^borrar, ^compartir, ^copiar
    bearbeiten$, umbenennen$, löschen$, entfernen$, teilen$, kopieren$
    ^modifier, ^renommer, ^supprimer, ^partager, ^copier
    ^renomear, ^excluir, ^remover, ^compartilhar
    ^изменить, ^редактировать, ^переименовать, ^удалить, ^поделиться, ^копировать
    ^编辑, ^重命名, ^删除, ^分享, ^复制
    編集$, 削除$, 共有$, コピー$
""")

# These words say that a form was not accepted.
REFUSAL = Phrases("""
    required, mandatory, invalid, not valid, a valid, incorrect, must, missing, error, errors
    please, ^enter, ^choose, ^pick, ^select, ^fill, cannot, cant, not allowed, is not a
    needed, first$, can only, may only, only contain, may not, should, not match, exceed*
    too short, too long, too small, too large, at least, at most, already, taken, could not, couldnt
    obligatorio, obligatoria, requerido, inválido, inválida, no válido, debe, por favor, ya existe
    erforderlich, pflichtfeld, ungültig*, muss, bitte, fehlt, fehler, bereits
    obligatoire, requis, invalide, non valide, doit, veuillez, erreur, déjà
    obrigatório, obrigatória, deve, erro, já existe
    обязательн*, неверн*, недопустим*, должен, должно, введите, выберите, ошибка, уже
    必填, 无效, 必须, 请输入, 请选择, 不能为空, 错误, 已存在
    必須, 無効, してください, 正しくありません, エラー
""")
